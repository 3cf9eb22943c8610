"""Seeded letters, scans, photos, videos and stacks whose true senders are known.

Pictures are uint8 arrays, RGB or gray. Lengths on paper are millimeters from its top left corner.
"""

"""Image steps, each a function from arrays to arrays.

A picture is C-contiguous uint8: (height, width, 3) in RGB order, or (height, width) when gray.
Points are (x, y). The corners of a quadrilateral run clockwise from its top left.
"""

"""Measuring a model: its rejections and errors, and how they change with the conditions."""

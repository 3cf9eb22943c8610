"""The Camera view: the live picture, who the sheet is from, and the captured documents."""

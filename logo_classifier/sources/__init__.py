"""Where pixels come from: files, folders and cameras."""

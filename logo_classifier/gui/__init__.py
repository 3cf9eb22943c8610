"""The desktop app. Widgets show state and pass on requests; the work happens on other threads."""

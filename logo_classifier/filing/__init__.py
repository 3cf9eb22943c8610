"""Puts documents into folders by sender, so that nothing is lost and all can be undone."""

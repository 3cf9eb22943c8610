"""The networks of both papers, and the rule that turns their outputs into an answer."""

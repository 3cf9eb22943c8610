"""What the product knows about senders, how it learns it, and how it is stored."""

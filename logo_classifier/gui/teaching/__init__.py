"""The dialog that shows what teaching would learn, before it is kept."""

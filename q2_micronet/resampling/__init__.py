"""What infers many times: the group test, and stability."""

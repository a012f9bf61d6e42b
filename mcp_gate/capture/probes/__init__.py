"""What a probe sends. It records the answers and holds no opinion: checks/live judges them."""

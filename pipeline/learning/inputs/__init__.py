"""What a family can declare that it reads. Each file holds one input, both as stored and as computed anew."""

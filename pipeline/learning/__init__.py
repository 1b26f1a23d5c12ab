"""The contract that a family meets, the inputs that it can declare, the trainer and the search."""

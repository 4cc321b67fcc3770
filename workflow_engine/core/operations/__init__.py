"""What a program or an operator can ask of an instance."""

"""What belongs to a student: their answers, and how far they have come."""

"""The book: one Doxygen site, made from the files that the course already has."""

"""From a source file to a Result: compile, link, launch, and read what the process reported."""

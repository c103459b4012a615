"""Stands in for nvcc: reads its command line, and builds what it asks for the simulator."""

"""`kata trace`: asks the simulator one question about a run, and words or draws its answer."""

"""`kata generate`: real GPT-2 weights, run by an answer to lesson 28."""

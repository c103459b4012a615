"""The docs' page of GPU figures and its drawings, made from runs of `kata bench --all`."""

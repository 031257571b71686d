"""Plots of latjit's and Chroma's outputs. Each kind of input has a module in `kinds`."""

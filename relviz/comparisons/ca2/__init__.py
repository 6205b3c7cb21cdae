"""The programs of Naimipour and Soltanalian, "Graph Clustering Using One-Bit Comparison Data".

X (n × k) holds the memberships, Q (k × n) has orthonormal rows, and A (n × n) is the adjacency.
"""

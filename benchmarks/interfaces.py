def runs(b,r): return []

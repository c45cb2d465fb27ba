def build(p): pass

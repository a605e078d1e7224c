"""Times textlint-unicode beside its peers: python -m tools.benchmark DATA_FOLDER [WORD ...]"""

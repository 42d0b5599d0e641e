def sniff(sample: object) -> bool:
    return False

"""A pull request to its report: the head's runs, their baselines, and the patches between them."""

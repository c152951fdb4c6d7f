"""Decision trees: the flat tree that predicts and prints, and C4.5, PART and ID3."""

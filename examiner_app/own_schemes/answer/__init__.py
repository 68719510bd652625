"""What a scheme says of a whole list of patents: tags, counts, and how far to trust them."""

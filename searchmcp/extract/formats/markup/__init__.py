"""HTML, XML, and the books made of them."""

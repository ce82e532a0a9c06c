"""The preview of plates. The program cracks the skin once, and the library moves the plates."""

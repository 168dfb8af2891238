"""Running the server: its folder, its address and its processes. Importing these modules loads no Django or NumPy."""

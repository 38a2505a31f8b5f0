"""What is conserved in each region, and which sites it holds."""

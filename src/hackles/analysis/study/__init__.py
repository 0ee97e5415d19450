"""Chen et al., "Anger Breeds Controversy" (2023), on any comments."""

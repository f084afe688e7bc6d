"""Generated offices, wards, shops, stores and homes of up to 60 m, with instructions and their ground truth."""

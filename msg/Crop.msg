# One picture of a box, cut from a keyframe at full resolution and embedded by itself.

float32[] whole          # The embedding of the crop,
float32[] centre         # and of the part of it that the box fills.
float64 size_px          # The side of a square with as many pixels as the box has in the keyframe.
float64 shown            # From 0 to 1, the share of the box that lies within the keyframe.

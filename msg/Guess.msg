# A thing that may be the one meant.

Box box              # In the world frame.
float64 probability  # That it is.
sensor_msgs/CompressedImage picture  # A JPEG. Its data is empty if the map has no picture of it.

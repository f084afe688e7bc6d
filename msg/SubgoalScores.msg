# One subgoal, without its words, against one observation.

string action       # move, reach, approach, stop_short, pass, enter, leave, turn or return.
string target       # none, thing, room, place, door, turning, opening or end.
float64 turn_rad    # Counter-clockwise from the direction of travel. NaN if it does not say, as for the next two.
float64 then_rad    # A turn to make once the landmark is reached.
float64 distance_m  # 0 if the robot is to stay where it is.
int32 ordinal       # Which of its kind the landmark is, from 1; -1 for the last, and 0 if it does not say.
int32 side          # 1 for the robot's left, -1 for its right, and 0 if it does not say.
bool is_between     # Whether it leads between two landmarks.
bool is_required    # Whether the instruction fails without it.
bool is_in_room     # Whether its landmark is said to be in a certain room.
bool rests_on_a_label  # Whether only a number, a letter or a person's name tells which place is meant.

float64 groundedness      # From 0 to 1, how well anything that has been seen fits it.
float32[] instances       # From 0 to 1, the relevance of each instance as its target, or as a thing in its room.
float32[] last_resort     # The same if the search has found all that there is to find.
float32[] uncertainties   # From 0 to 1, how far a better view of each instance may change that.
bool[] is_pending         # Whether each awaits a close-up that has been asked for.
float32[] nodes           # From 0 to 1, whether each node lies in its room, or between its two landmarks.
float32[] in_its_room     # From 0 to 1, whether each lies in its thing's room, as said or as usual, or by its neighbour.
float32[] frontier_value  # The logarithm of how likely a search from each node is to serve it, and those that follow.
BasePose[<=1] place       # Where its landmark is, if that is a named place.

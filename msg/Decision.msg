# What the policy chose at one step.

uint8 GO=0
uint8 LOOK=1
uint8 STOP=2

std_msgs/Header header
uint64 episode
uint32 step
BasePose pose  # Where the robot stood.
uint8 kind

Waypoint[] route     # GO: drive to each in turn, giving up at the first that cannot be reached.
bool may_pass        # GO: the next step may be taken on the move, shortly before the last of them.

float64[] turns_rad  # LOOK: turn on the spot by each in turn, taking a frame after each.

uint16 outcome       # STOP: a result code of FollowInstruction, below 10.
float64 confidence   # STOP: from 0 to 1.
string object_id     # STOP: the object that the instruction names, if it asks for one.
string message       # STOP: why it did not arrive, naming the subgoal that failed.
Guess[] guesses      # STOP: if it is unsure, the likeliest candidates, best first.

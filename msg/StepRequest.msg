# The policy asks for an Observation and an InstructionState.

std_msgs/Header header
uint64 episode  # One for each instruction. It only ever rises, also across restarts.
uint32 step     # From 0.

string instruction
string[] statuses  # As in the last step's TopologicalGraph.
Box[] to_examine   # As in the last step's InstructionState.
bool skip_value_map  # The policy reads none, so the Observation's may be empty.
bool with_panorama   # The policy reads the Observation's uncertainty_panorama, which is otherwise not rendered.

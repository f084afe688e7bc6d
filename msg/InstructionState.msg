# The instruction as it stands after one observation.

std_msgs/Header header
uint64 episode
uint32 step

string[] tokens
uint32[] clause_starts    # For each clause, in the order of carrying out, its first token,
uint32[] clause_ends      # and the one after its last.
float32[] clause_probs    # CGIP's distribution over the clauses,
uint32 active_clause      # and the likeliest. The policy's graph says which it is carrying out.
float32[] word_weights    # How much each token counts; sums to 1 within each clause.
Matrix token_states       # A row for each token.
SubgoalScores[] subgoals  # One for each clause; none from the learned stage.
float32[] avoided         # From 0 to 1, whether each node lies in a place to avoid. Empty if the plan names none.
Box[] to_examine          # Possible landmarks of which it wants close-ups, the most pressing first.

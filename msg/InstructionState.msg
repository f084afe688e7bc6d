# The instruction as it stands after one observation.

std_msgs/Header header
uint64 episode
uint32 step

string[] tokens
uint32[] clause_starts      # For each clause, in the order of carrying out, its first token,
uint32[] clause_ends        # and the one after its last.
float32[] clause_probs      # A distribution over the clauses.
uint32 active_clause
float32[] word_weights      # How much each token counts; sums to 1 within each clause.
Matrix token_states         # A row for each token.
float32[] object_relevance  # From 0 to 1, how well each of the observation's objects fits the active clause.
float32[] view_relevance    # The same for each of its views.
float64 heading_rad         # The world direction in which the active clause points; NaN if it gives none.
float64 distance_m          # How much farther to go that way; NaN if it does not say. With 0 the robot is only to face that way.
float64 arrival             # From 0 to 1, how sure it is that the last clause is carried out, where that needs no object.
float32[] place_promise     # For each place of the roadmap, the logarithm of how likely the instruction is to lead on from it.
uint32[<=1] goal            # The place that carries out the active clause, if one is known and it is not beside the last object.

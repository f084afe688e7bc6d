"""What the robot says could be done, for each thing that it cannot do."""

ONLY_DRIVES = 'the robot can only drive; name a place or a thing, as in "go to the door"'
UNKNOWN = 'this was not understood; in English, say where to go, as in "go to the door" or "forward 2 m"'
NOWHERE = 'this names no place, distance or turn; say where to go, as in "go to the door"'
QUESTION = 'the robot answers no questions; it can drive to a thing, as in "find the door"'
CONDITION = "the robot cannot test a condition or make a choice; say which to do"
POINTING = "the robot does not know where people are or what they point at; name a thing near that place"
ONE_FLOOR = "the robot stays on one floor; take it to the other floor, and name a place there"
COMPASS = "the robot has no compass; say left, right, or a thing to head for"
ONE_TRIP = "the robot makes one trip; list each stop in order"
CLOCK = "the robot keeps no clock; give the instruction when it is time"
SPEED = "the speed is Nav2's to set; leave it out"
SIGN = "give the amount without a sign, and say which way"
UNIT = 'give the number a unit, as in "2 m" or "90 degrees"'
ONE_DISTANCE = "give each distance in a clause of its own, with no thing to head for"
FACING = 'the robot cannot turn to face a thing; give an angle, or say "go to" it'
THRESHOLD = 'name the place to stop at, as in "go to the kitchen door"'
LEFT_OVER = 'these words seem to steer, but fit no step; say them as a command, as in "turn left" or "stop at the door"'
AGAIN = "it is not clear which is meant; say the whole instruction again"
WHICH = "say which one is meant, and not which is not"
UNCLEAR_NEED = 'it is not clear what would help; name the thing, as in "find a stapler"'
NO_NEEDS = 'needs cannot be read: {cause}; name the thing, as in "find a stapler"'
NO_HOME = 'no place is remembered as "home"; drive there, and say "remember this as home"'
NAMING = 'name a place in an instruction of its own, once the robot stands there: "remember this as the dock"'
TOO_LONG = "this is too long; say it in fewer words"

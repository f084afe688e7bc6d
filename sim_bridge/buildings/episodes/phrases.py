"""Ways of asking, as people speak. They owe nothing to the parser, and are not to be changed to suit it.

The last quarter of each list is heard only in held-back buildings.
"""

REQUESTS = (
    "Go to {}.",
    "Can you find {}?",
    "Take me to {}, please.",
    "Head over to {} and wait there.",
    "I'm looking for {}.",
    "Where's {}? Lead the way.",
    "Could you go and park yourself by {}?",
    "I need you at {}.",
    "Find {} for me.",
    "Meet me at {}.",
    "Make your way to {}.",
    "Show me where I can find {}.",
    "Would you mind driving over to {}?",
    "Have a look for {} and stop when you get there.",
    "Over to {}, please.",
    "See if you can track down {}.",
    "Your next stop is {}.",
    "Let's go to {}.",
    "Get yourself to {} and stay put.",
    "I'd like you to wait beside {}.",
    "Somebody's waiting for you at {}.",
    "Pop over to {}, would you?",
    "Help me locate {}.",
    "Roll on over to {}.",
    "I can't find {} anywhere. Can you?",
    "Seek out {} and hang around there.",
    "Mind guiding me to {}?",
    "The place I want you is right by {}.",
)
ROOM_REQUESTS = (
    "Go to {}.",
    "Take me to {}.",
    "Can you wait in {}?",
    "Find {} and go inside.",
    "I'll meet you in {}.",
    "Head into {}, please.",
    "Which way is {}? Take me in.",
    "You're needed in {}.",
    "Drive to {} and stop once you're in.",
    "Let yourself into {} and stay there.",
    "We're gathering in {}, so go on ahead.",
    "Off to {} with you.",
)
IN_ROOM_REQUESTS = (
    "Go to {room} and find {the}.",
    "In {room} there's {a}. Wait next to it.",
    "Head for {room}, and stop at {the} in there.",
    "{room} has {a}. Take me to it.",
    "Look in {room} for {the}.",
    "I want {the}, the one in {room}.",
    "Try {room}: you should see {a}, and that's where to stop.",
    "Once you've found {room}, pull up at {the}.",
)
IN_ROOM = ("{} in {}", "{} that's in {}", "{} over in {}", "{} they keep in {}")
NEXT_TO = (
    "{the} next to {other}",
    "{the} by {other}",
    "{the} beside {other}",
    "{the} that's right near {other}",
    "{the} with {an_other} next to it",
    "{the} close to {other}",
    "{the} alongside {other}",
    "whichever {bare} has {an_other} beside it",
)
COLOURED = (
    "{both}",
    "{both}",
    "{both}",
    "{plain} that's {colour}",
    "{both}",
    "{plain} (the {colour} one)",
    "{plain} in {colour}",
    "{both}",
)
OPENINGS = ("Hey robot, ", "OK, ", "Right, ", "Um, ", "When you get a chance, ", "Sorry, ", "Alright then, ", "Hi, ")
CLOSINGS = (" Thanks.", " No rush.", " I'll be right behind you.", " Thank you!", " Cheers.", " That's all for now.")
REASONS = {
    "cash machine": "I'm out of cash.",
    "checkout": "I'm ready to pay.",
    "coffee machine": "I could do with some caffeine.",
    "defibrillator": "Someone has collapsed!",
    "fire extinguisher": "I smell smoke.",
    "first aid kit": "I've cut my finger.",
    "fridge": "My lunch needs to stay cold.",
    "mop bucket": "There's been a spill.",
    "pallet jack": "This load is too heavy to carry.",
    "photocopier": "I need ten copies of this.",
    "shopping trolley": "My hands are full.",
    "sofa": "I need to sit down.",
    "stepladder": "I can't reach that high.",
    "trash can": "I have something to throw away.",
    "vending machine": "I'm a bit peckish.",
    "water cooler": "I'm thirsty.",
    "wheelchair": "A patient can't walk.",
}

CORRIDORS = ("corridor", "hall", "hallway", "passage")
ORDINALS = ("first", "second", "third", "fourth")
TURN_ROUND = ("turn around", "do a U-turn", "face the other way", "spin round")
LEAVE = (
    "leave the room and turn {side}",
    "go out the door and take a {side}",
    "head out into the {corridor} and go {side}",
    "turn {side} as you come out of this room",
    "exit, then turn {side}",
    "once you're out of here, go {side}",
    "step outside and hang a {side}",
    "out of the door it's {side}",
)
LEAVE_ROOM = ("leave the {room}", "head out of the {room}", "exit the {room}", "make your way out of the {room}")
GO_INTO = ("go into the {room}", "enter the {room}", "head into the {room}", "slip into the {room}")
GO_ALONG = (
    "go down the {corridor}",
    "follow the {corridor}",
    "carry on along the {corridor}",
    "head up the {corridor}",
)
TURN = ("turn {side}", "take a {side}", "go {side}", "swing {side}")
TURNING = (
    "take the {nth} {side}",
    "take the {nth} {corridor} on your {side}",
    "go down the {corridor} and take your {nth} {side}",
    "turn into the {nth} {corridor} on the {side}",
    "keep going until the {nth} turning on the {side} and take it",
    "make the {nth} {side}",
    "you want the {nth} turning to your {side}",
    "carry straight on and swing into the {nth} side {corridor} on the {side}",
)
TURN_AT_THE_END = (
    "at the end of the {corridor} turn {side}",
    "go as far as you can and turn {side}",
    "follow the {corridor} to the end and take a {side}",
    "when the {corridor} runs out, go {side}",
)
TURN_AFTER = (
    "turn {side} just after {the}",
    "go past {the} and take the next {side}",
    "once you've passed {the}, turn {side}",
    "hang a {side} beyond {the}",
)
DOOR = (
    "the {nth} door on the {side}",
    "the {nth} door on your {side}",
    "the {nth} doorway to your {side}",
    "the {nth} door on the {side}-hand side",
)
END_DOOR = (
    "the door at the end",
    "the door at the far end of the {corridor}",
    "the doorway where the {corridor} ends",
    "the door facing you at the very end",
)
GO_THROUGH = (
    "go through {}",
    "take {}",
    "go in at {}",
    "carry on along and enter {}",
    "head through {}",
    "look for {} and go in",
    "duck in through {}",
    "you want to go in by {}",
)
STOP_OUTSIDE = ("wait outside {}", "stop in front of {}", "go up to {} but don't go in", "pull up just outside {}")
STOP_INSIDE = ("wait in there", "stop once you're inside", "stay in that room", "that's the room I want you in")
STOP_BY = (
    "stop by {the}",
    "wait next to {the}",
    "you'll see {a} in there, so stop at that",
    "find {the}",
    "park beside {the}",
    "go over to {the}",
    "finish up at {the}",
    "{the} is where you stop",
)
STOP_ON_THE_WAY = (
    "stop at the first {bare} you come to",
    "keep going until you reach {a}",
    "stop when you get to {the}",
    "a little way along there's {a}, and that's your spot",
)
GO_PAST = ("go past {the}", "keep going past {the}", "walk on by {the}", "leave {the} behind you")
STOP_AT_THE_END = (
    "go to the end of the {corridor}",
    "go all the way down the {corridor} and wait at the end",
    "follow this {corridor} until it ends",
    "keep straight on to the far end",
    "drive to the very end of the {corridor} and stop",
    "carry on until you run out of {corridor}",
    "go right down to the bottom of the {corridor}",
    "don't stop till the {corridor} does",
)
JOINS = (", then ", ". Then ", ", and ", ". ", ", ", " and then ", ". After that, ", ". From there, ")

"""Rules for how people talk: their corrections, fillers and politeness."""

from vln_ros.language.parsing.wording.patterns import say
from vln_ros.language.parsing.wording.phrases import BREAK, CORRECTION, END, GERUND, MARK, NUMBER, SIDE

_SETTING_OFF = "(go | find | head | drive | take | turn | come | move)"
_TAKING_BACK = (
    "(no [,] wait | wait [,] (?= no | actually | i meant?) | i meant? [to say] (?! is) | make (that | it) (?! to)"
    " | or rather | on second thoughts? | correction | oops | my (mistake | bad) | change of plans? | i changed my mind"
    f" | actually | ((scratch | cancel | forget | ignore | strike) (that | it) | never mind)"
    f" (?= {MARK} _ | {_SETTING_OFF} | the | and)"
    f" | sorry (?! about | for) | nope | nah | (?<! and | then) wait (?= , (the | to)) | (hang | hold) on (?= {MARK} _)"
    f" | no (?= {MARK} | no | the | to | go | left | right | not | turn | actually | sorry | i"
    f" | {NUMBER} | two | three))"
)
_A_WAY = f"({SIDE} | straight | ahead | forwards? | around | no | sorry | actually | wait)"
CORRECTIONS = (
    say(CORRECTION, f"(?<! the | a | to | go | and | then | please) , um , (?= [the] _ [_] {END})"),
    say("number", f"no . (?= {NUMBER})"),
    say("", "um", "sorry to (bother | trouble | disturb) you"),
    say("$1 one is", "<other | this | that> one's"),
    say("$1 is", "<it | there | that | what | where> s"),
    say("and", f"n (?= {_SETTING_OFF} | wait | stop | then)"),
    say("has", "is (?= got | been)"),
    say(",", ", (,)+"),
    say("$1", "<and | to | then | you | please> actually"),
    say(",", f"^ [{MARK}]* (actually | sorry (?! about | for) | on second thoughts? | no (?= , (?! no)))"),
    say(",", "^ i meant? (?= the)"),
    say("$1 ,", f"<(?! ^ | {MARK}) _> [{MARK}] [no ,] not (that | this) one [{MARK}] (?= the)"),
    # "Make it a left" takes nothing back unless a way has just been given.
    say("$1 make", f"<(^ | {MARK}) ((?! {_A_WAY} | {MARK}) _)+ [{MARK} | and | then]*> make it (?= a {SIDE})"),
    say("$1", f"<make (it | that)> a (?= {SIDE} {BREAK})"),
    say(CORRECTION, f"(?! ^) [{MARK}] [{MARK}] [{MARK}] ({_TAKING_BACK} [{MARK}]*)+ (?! $ | {MARK})"),
)

_OPENING = "<^ | . | ! | ?>"
_ADDRESSEE = "(robot | buddy | mate | pal | dude | love | darling | sir)"
FILLERS = (
    say(
        "", "[,] (you know | i guess | i suppose | kind of | sort of | kinda) [,] (?= go | to | the | head | turn | $)"
    ),
    say(
        "",
        f"like (?= {NUMBER})",
        "basically | simply | maybe | perhaps | really | literally | possibly | probably | kindly",
    ),
    say("$1", f"<^ | {MARK} | you | please | just | and | to | then> like [,] (?! this | that)"),
    say("$1", *(f"<{word}> [,] {word}" for word in ("the", "to", "go", "and", "please", "turn"))),
    say("$1 ,", f"{_OPENING} ((well | so | alright | all right | ok | okay | yes | yeah | yep | sure | listen) [,])+"),
    say("$1 ,", f"{_OPENING} (right (, | then ,) (?! [and] (then | left | right)) | look ,)"),
    say(",", f"^ right ({MARK} (?! [and] (then | left | right) | $) | (?= so | (?! turn) {_SETTING_OFF} | i | can))"),
    say(",", ", right (?= ?)"),
    say("$1 it is", "<, | . | (go | come) [back] to [the] _> is (?= [very] (urgent | important))"),
    say("$1 then", "<first ...8> [,] [and] after (?= you go)"),
    say("then $1", "<you (will | should | can)> then"),
    say(
        ", then",
        f"[,] (at (which | that | this) | from (that | this)) point [on] [,]"
        f" (?= {_SETTING_OFF} | continue | stop | wait)",
        "to (begin | start) with [,] | to finish , | the (first | next | last) (thing [to do] | step) is [to]"
        f" (?= {_SETTING_OFF} | leave | exit | pass | stop | wait)",
    ),
    say(
        "",
        "(at | with | on) [an? | your] [_] (speed | pace | care | caution | own | convenience | leisure)"
        f" (?= {MARK} | and | then | to | go | please | $)",
        "(by | via | using | taking) the (shortest | quickest | fastest | safest | usual) (route | way | path)",
        "first things first | before anything else | one (last | more) time | [there is] no (rush | hurry) (?! hour)",
        "(without | with no) [a | any | further] (delay | fuss | detours? | pause | break | hesitation)",
    ),
    say("go", "(send | move | drive | get | bring) the robot [over | back] (?= (to | into) the)"),
    say("$1 please", f"<^ | {MARK} | please> (have the robot | (tell | get | ask) the robot to)"),
    say("$1 you", "<^ | need | want | like> the robot (?= should | must | to | (at | in | by) the)"),
    say("hello", "(hey | hi | hello | hiya | howdy | greetings | oi | yo) [there]", "excuse me"),
    say("hello", "good (morning | afternoon | evening | day | night)", "goodbye | bye | see you [later | soon]  $"),
    say(
        ", thanks",
        "[many] thanks? [you] [very much | so much | a lot | in advance]",
        f"cheers | much appreciated | , ta {END}",
    ),
    say("$1 ,", f"<^ | {MARK} | hello | please | thanks | sorry | you> [dear | little | good] {_ADDRESSEE} (?! @)"),
    say("$1", f"<thanks | hello> [,] (?! stop | wait | halt | cancel | forward | reverse) \\w+ (?= {MARK} | $)"),
    say("", f", (dear | hon | honey | sweetie) {BREAK}"),
    say("", f"(?<! the | a | my | your | that) ({_ADDRESSEE} | ok | okay | alright) {BREAK}"),
)

_GOING = f"({GERUND} | \\w+ing (me | us | this | these | over))"
_WANT = "(want | need | would like | would love | have | have got | must | should | wish)"
POLITENESS = (
    say("go to", "(let us | (shall | can | could) we) try (?= the)"),
    say(
        "find $1",
        f"(i | we) (can | could) not [seem to] (find | see | locate | spot) <_ ...12> [anywhere] [{MARK}] [so]"
        f" ((can | could | would) you [please] [help [me | us] [look] | try | look | have a (look | go)]"
        f" | [please] help [me | us]) ({END} | (?= . | ? | !))",
    ),
    say("$1 do you see", f"{_OPENING} ([do] you know | [you] see) (?= (the | that) ...8 ?)"),
    say("do you $1", "can you <see | hear | smell | recognise | recognize> (?! if | whether)"),
    say(
        "do not",
        "(i | we) do not (want | need) you [to]",
        "([there is] no need | you do not (have | need)) to",
        "(i would rather you did | [you had] better) not",
        "(try | make sure | be sure | be careful | take care | remember) not to",
        "(?<! until | till) you (must | should | can | may | are) not [allowed] [to] (?! miss)",
        "(do not | never) , ...6 , | do not [you] (dare | ever)",
        "(under | in | on | by) no (circumstances | case | account | means)",
    ),
    say("do not stop until $1 ends", "do not stop (until | till) <it | the _ [_]> does"),
    say("keep going until", "(do not | never) stop [driving | going | moving] (until | till) (?= you | it | the)"),
    say("avoid", "refrain from"),
    say("when you", "the (moment | minute | instant) you"),
    say("$1 $2", f"<^ | {MARK}> if you <{_SETTING_OFF} ...16 (you will (see | find | reach | come to) | there is)>"),
    say("not through", "(except | other than) (through | via)"),
    say(
        "please",
        "(if | when | whenever | once) you (get | have) ((a | the | some) (chance | moment | time) | _ seconds | time)",
        "(if | when | whenever | once) you are (ready | free | done | able | not [too] busy)",
        f"(if | when) you (can | could | would | please | will | would be so kind) {BREAK}",
        "if (you (do | would) not mind | [at all] possible | (it | that) is (ok | okay | not too much trouble))",
        "(do you think | i (wonder | was wondering) if | [is there] any (way | chance)) you"
        " (can | could | would | might)",
        "i (hope | am hoping | was hoping) [that] you (can | could | would | might)",
        "(it would (be _ | help) | i would (appreciate | like | love) it | i would be _) if you [could | would | can]",
        "(is [it] | would it be) possible ([for you] to | [that] you) | are you able to | do you (mind | want to)",
        "why (do not you | not)",
        "(?<! where | what | how | when | who | why) (can | could | would | will | may | might | shall | should)"
        " [not] (you | we)",
        f"(i | we) would (appreciate | like) your? (?= {_GOING}) | (can | could | may) (i | we) (get | ask) you to",
        f"(?<! not | never | you | i) mind (?= {_GOING}) | see (if | whether) you (can | could)"
        " (?= find | get | reach | go | locate | spot | track | hunt | make)",
        "please [,] [please] (mind (?= \\w+ing) | be (so (kind | good) as | kind enough | able) to)",
        "i [just] (want | need | would like | would love | am asking | am telling | told | asked | order | dare)"
        " you to",
        "i (want | need | would like) that you",
        f"^ [the | my] _ (says [that] you (have to | need to | must | should) | wants you to) (?= {_SETTING_OFF})",
        "^ [,] if you (could | would) | would it be too much to ask you to",
        "^ i (said | say | repeat) | (?<! where | if | when) you are going to (?! the | see | be)",
        "be a _ and | do me a favou?r [, | and] | (how | what) about [you | we] | let us | go ahead and | feel free to",
        "(make | be) sure (to | [that] you) | (do not | never) forget to | remember to",
        "try (to | and) | (your (job | task | goal | mission) | the (plan | idea)) is to"
        " (?= find | visit | reach | enter | go | get | head | drive | wait)",
        "you (might | may) (want | like) to | ideally you would | (i (suggest | ask) | all i ask is) [that] you",
        "all i (need | want) is for you to",
        "[it is] time to (?= (go | head | drive | move | get | come | return | turn | stop | visit) (?! @ | to bed))",
        f"^ help (?= {MARK} _) | please help [me | us] [out] {BREAK}",
        f"(take (your time | care | any (route | way)) | hurry [up]) (?= {MARK} | and | not | $)",
    ),
    say(
        "now",
        "[as] (soon | fast | quickly | quick) as (possible | you can) | asap | pronto | stat | chop chop | right now",
        f"real (quick | fast) {BREAK}",
        f"(right | straight) away {BREAK} | at once | on the double",
    ),
    say(
        "go to",
        "we are (going | heading | headed | off) (to | for) (?= the) | next up is | your [next] task is (?= the)",
        f"(i | we) {_WANT} [to] (go | get | head | be taken | come) [back | over] to (?= the | my | @ | _ {NUMBER})",
        "help (me | us) [to] (get | go) to | make it to | get you [back | over] to",
        f"^ (this | these) [_] [_] (goes | go | (is | are) going) [back] to (?= the | _ {END})",
        f"^ ((this | these) [_] [_] (is | are) | i have [got] a (delivery | parcel)) for (?= the ...3 {END})",
        "^ (this | these) [_] (goes | go | belongs?) [back] (in | on | by) (?= the)",
        "(drop (this | these) [_] [_] [off] | leave (this | these)) (at | in | by)",
        "(this | these) [_] [_] (needs? | has | have) to (go | be (taken | delivered | brought)) [back] to (?! be)",
    ),
    say(
        "find",
        f"((i | we) {_WANT} [to] | help (me | us) [to]) (find | locate | look for)",
        "(i am | we are) ((looking | searching) for | trying to (find | locate | get to))",
    ),
    say("$1 there", "(that | this | here) is where you [will | should | need to] <stop | wait>"),
    say("where is", "(how | where) (do | can) (i | we) get to (?= the | my | @)"),
    say("find", "where is (?= the (nearest | closest)) | where (can | do) (i | we) find (?= the | an? | some)"),
    say("find", "where do you (keep | stock) (?= the)"),
    say(
        "i need",
        "(^ | it is) time (for (?= an? | some | my) | (?= to))",
        "(i am | we are) ((ready | about) (?= to) | after (?= an? | some | the) | in need of | desperate for)",
    ),
    say("$1 i $2", f"<^ | {MARK}> [just] <(need | want | would like | have [got]) to | feeling>"),
    say("$1 is there", f"<^ | {MARK}> [[have] you] got (?= any\\w* | some\\w+)"),
    say("$1 i $2", "<(i | we) (am | are | have) ...6 and> <need | want | would like>"),
    # The result tells of the arrival, and the robot then waits in any case.
    say(
        "wait",
        "(let (me | us) know | (tell | ping | notify) (me | us) | report [back]) (when | once) you"
        f" (are there | arrive | get there | (find | reach) it | are done) {BREAK}",
        f"(await [further | my] (instructions | orders) | (sit | hang) tight | call it a day) {BREAK}",
    ),
    say("", f"before the _ (arrives? | comes? | gets? (home | here | back)) {BREAK}"),
    say("$1", f"<come ...6> [for] [just] 1 seconds {END}"),
    say("", f"(?<! wait | look | search | come) for (me | us) {BREAK}", f"and no (further | farther) {END}"),
)

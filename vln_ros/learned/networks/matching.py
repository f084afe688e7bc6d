"""Object grounding by comparing words with objects directly.

DUET's object head has to learn that comparison through attention, which a small network on little data does not.
"""

import math

from torch import Tensor, nn
from torch.nn.functional import pad

from vln_ros.learned.networks.batches import Tokens
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.learned.networks.layers import key_bias, normed_linear, zero_linear

_PHRASES = 4  # Such as the target, and the things that it is said to be near.


class ObjectMatcher(nn.Module):
    """It pools the instruction into a few phrases, and takes each one's dot product with each object.

    Its outputs start at zero.
    """

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.phrases, self.objects = nn.Linear(config.width, _PHRASES), normed_linear(config.object_width, config.width)
        self.queries, self.stop = zero_linear(config.width, config.width), nn.Linear(_PHRASES, 1, bias=False)
        nn.init.constant_(self.stop.weight, 1 / _PHRASES)

    def forward(self, objects: Tokens, text: Tensor, text_mask: Tensor) -> tuple[Tensor, Tensor]:
        """What to add to the [B, O] logits of the objects, and to the [B, 1] logit of STOP.

        The first phrase picks the object. Each phrase's best match here speaks for stopping.
        """
        queries = self.queries((self.phrases(text).mT + key_bias(text_mask)).softmax(-1) @ text)
        matches = self.objects(objects.features) @ queries.mT / math.sqrt(text.shape[-1])
        best = pad(matches.where(objects.mask[..., None], 0), (0, 0, 1, 0)).amax(1)
        return matches[..., 0], self.stop(best)

"""Works out the embeddings of the built-in packs' texts. Run it after changing a pack or the encoder."""

import numpy as np

from forecheck.constitution.book import descriptions_of
from forecheck.constitution.packs import built_in
from forecheck.models import WEIGHTS, encode
from forecheck.models.index import REQUEST_SCALE, key_of

from . import constitution


def build():
    regulations = [regulation for pack in built_in() for regulation in pack.regulations]
    texts = sorted({text for item in regulations for text in (*descriptions_of(item), *item.requires)})
    embeddings = np.array([encode(text).embedding for text in texts], np.float16)
    keys = {regulation.id: key_of(regulation.text) for regulation in regulations}
    requests = [
        (keys[item["regulation"]], text) for item in constitution.items("advice") for text in item["requests"]
    ]
    np.savez(
        WEIGHTS / "index.npz",
        keys=np.array([key_of(text) for text in texts]),
        embeddings=embeddings,
        owners=np.array([owner for owner, _ in requests]),
        requests=(REQUEST_SCALE * np.array([encode(text).embedding for _, text in requests]))
        .round()
        .clip(-127, 127)
        .astype(np.int8),
    )
    print(f"{len(texts)} texts")

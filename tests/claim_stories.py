"""Invented stories for the tests of the brief and the checker. Each is parsed once."""

from pipeline.core.story import Story

BRIDGE = Story(
    "Council backs new bridge as former engineer awaits trial",
    """By Oda Fenn, Staff Writer

DAYTON, Ohio (AP) — The city council voted 7-2 on Tuesday to spend $48 million on a bridge, Mayor Helen Marsh said.

The council rejected a plan to charge tolls. The old bridge opened in 1961 and carries 12,400 cars a day.

"We have waited long enough for a safe way across this river," said Marsh, 58.

City Treasurer Tomás McAllister, a former teacher, opposed the loan. Health Commissioner William Okoro backed it.

Bo Wu, 71, a retired nurse, collected 3,150 signatures. Katherine van der Meer, who owns a bakery, helped her.

The city's former engineer, Rolf Dane, was charged in March with bribery. He has pleaded not guilty.

Det. Insp. Tor Wexley led the inquiry. Clerk Una Pryce was arrested in April but has not been charged.

Builder Ivo Stark was convicted of fraud at Elmford Crown Court last year, and a jury acquitted his partner, Nell Roe.

Gina Holt beat Sam Tull in the election for a council seat. A flood in Xenia injured 19 people.""",
    "2024-05-07",
)
FERRY = Story(
    "Vuelve el ferri",
    "La alcaldesa Inés Carvajal, de 52 años, inauguró el martes el nuevo ferri del puerto junto a los vecinos. "
    "El capitán Mateo Ruiz dijo que la travesía durará menos que antes.",
    "2024-05-07",
)

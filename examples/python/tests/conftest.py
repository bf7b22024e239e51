import os

from hypothesis import HealthCheck, settings

# The same examples in every run. OPSLIB_EXAMPLES=5000 goes further.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("OPSLIB_EXAMPLES", "150")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

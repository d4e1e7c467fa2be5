from hypothesis import settings

pytest_plugins = [
    "pytester",
    "tests.no_skips",
    "tests.servers.postgres",
    "tests.servers.llama",
    "tests.servers.mock_openai",
    "tests.notebooks.pictures",
]
collect_ignore_glob = ["*.ipynb"]  # notebooks under tests/ are samples, and not for nbval to run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

from tests import forgery


def test_no_false_certificate_is_accepted():
    tried, accepted = forgery.attempt(800, seed=0)
    assert accepted == []
    assert len({kind for kind, _ in tried}) == 6


def test_the_forgeries_would_expose_a_careless_kernel(monkeypatch):
    monkeypatch.setattr("verifier.kernel.certificate._encloses", lambda *arguments: None)
    assert forgery.attempt(60, seed=0)[1]

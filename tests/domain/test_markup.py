from examiner_app.domain.markup import html, joined


def test_only_templates_are_markup():
    text, items = '<b>"x" & y', joined(t"<br>", [t"<i>{'<'}</i>", t"{0.5:.0%}"])
    assert (
        html(t'<a href="{text}">{items}</a>')
        == '<a href="&lt;b&gt;&quot;x&quot; &amp; y"><i>&lt;</i><br>50%</a>'
    )

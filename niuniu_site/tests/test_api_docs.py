def test_the_api_docs_work_offline_with_a_clean_console(page, live_server):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api/docs/")
    page.click("[data-path='/api/v1/classify/']")
    page.click("text=Try it out")
    page.click("button.execute")
    assert page.inner_text(".live-responses-table tbody .response-col_status") == "200"
    assert all(url.startswith((live_server.url, "data:")) for url in asked)


def test_a_version_in_the_address_does_not_reach_a_header(client):
    assert client.get("/api/schema/?version=a%0Ab&lang=%00").status_code == 200

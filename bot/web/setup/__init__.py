"""The set-up pages, which create the App by GitHub's manifest flow.

    GET  /setup?token=T            asks for the public address and the owner
    POST /setup?token=T            stores the plan, and redirects so that Back never repeats a POST
    GET  /setup/review?state=      shows what will be created; its form takes the manifest to GitHub
    GET  /setup/done?code=&state=  redeems the code, keeps the credentials and starts the worker

`answers` decides, `flow` acts, `outcome` is the last page's content and `routes` joins them.
"""

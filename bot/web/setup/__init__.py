"""The set-up page, which creates the App by GitHub's manifest flow.

    GET  /setup?token=T            asks for the public address and the owner
    POST /setup?token=T            shows what will be created; its form takes the manifest to GitHub
    GET  /setup/done?code=&state=  redeems the code, keeps the credentials and starts the worker

`answers` decides, `flow` acts, `pages` renders and `routes` joins them.
"""

// Every text of the dashboard in Brazilian Portuguese, by the module that first has it.

export const portuguese = {
  // main.js
  Loading: 'Carregando',
  'Back to the start': 'Voltar ao início',
  'Try again': 'Tentar de novo',

  // shell.js
  'Event types': 'Tipos de evento',
  Endpoints: 'Endpoints',
  Deliveries: 'Entregas',
  Messages: 'Mensagens',
  Overview: 'Visão geral',
  Applications: 'Aplicações',
  'Rejected events': 'Eventos rejeitados',
  Profiles: 'Perfis',
  Plugins: 'Plugins',
  System: 'Sistema',
  Light: 'Claro',
  Dark: 'Escuro',
  Language: 'Idioma',
  Theme: 'Tema',
  'Find a message by id': 'Buscar mensagem pelo id',
  'Find a message or an application': 'Buscar mensagem ou aplicação',
  Menu: 'Menu',
  'Skip to content': 'Pular para o conteúdo',
  'Sign out': 'Sair',

  // sign-in.js
  'Sign in': 'Entrar',
  'Your access has ended': 'Seu acesso terminou',
  'If you came by a link, go back to where you got it for a new one.':
    'Se você veio por um link, peça um novo no lugar onde o obteve.',
  Continue: 'Continuar',
  'API token': 'Token da API',
  'It is kept only until you close this tab.': 'Ele fica guardado só até você fechar esta aba.',

  // lib/causes.js
  'Redirects are not followed. Use the final URL.':
    'Redirecionamentos não são seguidos. Use a URL final.',
  'The receiver refused the request. Check its signing secret and any credentials.':
    'O receptor recusou a requisição. Confira o segredo de assinatura e as credenciais.',
  'Check the path, and that it accepts POST.': 'Confira o caminho e se ele aceita POST.',
  'The receiver says that this URL is gone for good.':
    'O receptor informa que esta URL deixou de existir.',
  'The payload is larger than the receiver accepts.': 'O payload é maior do que o receptor aceita.',
  'The receiver is getting too many requests. Set a rate limit.':
    'O receptor está recebendo requisições demais. Defina um limite de taxa.',
  'The receiver rejected this request. Its response may say why.':
    'O receptor rejeitou esta requisição. A resposta pode dizer por quê.',
  'The receiver is down or overloaded.': 'O receptor está fora do ar ou sobrecarregado.',
  'The receiver had an error. Look in its response and its logs.':
    'O receptor teve um erro. Veja a resposta e os logs dele.',
  'Answered with HTTP {status}': 'Respondeu com HTTP {status}',
  'Check that the server is up, and that no firewall blocks the port.':
    'Confira se o servidor está no ar e se nenhum firewall bloqueia a porta.',
  'Serve the full chain of a certificate from a public authority.':
    'Sirva a cadeia completa de um certificado de uma autoridade pública.',
  'No OAuth2 token could be obtained': 'Não foi possível obter um token OAuth2',
  'Check the token URL and the client.': 'Confira a URL do token e o cliente.',
  'The outbound proxy could not connect': 'O proxy de saída não conseguiu conectar',
  'Timed out after {time} while connecting': 'Tempo esgotado após {time} ao conectar',
  'Timed out after {time}': 'Tempo esgotado após {time}',
  'Answer with a 2xx first, and do the slow work afterwards.':
    'Responda primeiro com um 2xx e deixe o trabalho demorado para depois.',
  'Certificate expired': 'Certificado expirado',
  'Renew the TLS certificate of the receiver.': 'Renove o certificado TLS do receptor.',
  'Certificate not yet valid': 'Certificado ainda não válido',
  'Check the dates of the TLS certificate.': 'Confira as datas do certificado TLS.',
  'Certificate is self-signed': 'Certificado autoassinado',
  'Certificate not trusted': 'Certificado não confiável',
  'Certificate is not for {host}': 'O certificado não é de {host}',
  'Use a certificate that has the host name of the URL.':
    'Use um certificado que tenha o nome de host da URL.',
  'TLS handshake failed': 'Falha na negociação TLS',
  'Check that the port speaks HTTPS, and whether it wants a client certificate.':
    'Confira se a porta usa HTTPS e se ela exige um certificado de cliente.',
  'Host not found: {host}': 'Host não encontrado: {host}',
  'Check the spelling and the DNS records.': 'Confira a grafia e os registros DNS.',
  'DNS lookup failed': 'Falha na consulta DNS',
  'There is no application “{name}”': 'Não existe a aplicação “{name}”',
  'The URL must use HTTPS': 'A URL precisa usar HTTPS',
  'Address not allowed': 'Endereço não permitido',
  'Webhooks are sent only to public addresses.':
    'Webhooks são enviados apenas a endereços públicos.',
  'Connection refused': 'Conexão recusada',
  'Could not connect': 'Não foi possível conectar',
  'Connection closed before a reply': 'Conexão fechada antes da resposta',
  'The receiver may have crashed, or a proxy before it gave up.':
    'O receptor pode ter caído, ou um proxy à frente dele desistiu.',
  'The reply was not valid HTTP': 'A resposta não era HTTP válido',
  'Check the port, and any proxy before it.': 'Confira a porta e qualquer proxy à frente dela.',
  Delivered: 'Entregue',
  'The gateway could not send it': 'O gateway não conseguiu enviar',
  'This does not use up an attempt.': 'Isso não gasta uma tentativa.',
  'The request failed': 'A requisição falhou',
  'Something went wrong': 'Algo deu errado',
  'The gateway cannot be reached': 'Sem conexão com o gateway',
  'Check your connection, and try again.': 'Confira sua conexão e tente de novo.',
  'This token is wrong, or has expired.': 'Este token está errado ou expirou.',
  'Your access does not allow this.': 'Seu acesso não permite isso.',
  'Not found': 'Não encontrado',
  'It may have been deleted, or the address may be mistyped.':
    'Pode ter sido excluído, ou o endereço pode estar errado.',
  'The gateway is unavailable': 'O gateway está indisponível',
  'Not accepted': 'Não foi aceito',

  // ui/blocks.js
  Breadcrumb: 'Trilha de navegação',
  Sections: 'Seções',

  // ui/buttons.js
  'The browser did not allow copying.': 'O navegador não permitiu copiar.',
  Copy: 'Copiar',
  Copied: 'Copiado',

  // ui/dialog.js
  Close: 'Fechar',
  Cancel: 'Cancelar',

  // ui/form.js
  Optional: 'Opcional',

  // ui/list.js
  Pages: 'Páginas',
  'First page': 'Primeira página',
  Previous: 'Anterior',
  Next: 'Próxima',
  'Nothing on this page': 'Nada nesta página',

  // ui/live.js
  'This may be out of date': 'Estes dados podem estar desatualizados',

  // ui/viewer.js
  Formatted: 'Formatado',
  Exact: 'Exato',
  Download: 'Baixar',

  // parts/application-form.js
  'Rate limit': 'Limite de taxa',
  'The most requests a second. The rest wait their turn.':
    'O máximo de requisições por segundo. As demais aguardam a vez.',
  'Your own id': 'Seu próprio id',
  'Works in place of the id in the API. Letters, digits, “-”, “_” and “.”.':
    'Vale no lugar do id na API. Letras, dígitos, “-”, “_” e “.”.',
  Name: 'Nome',
  Profile: 'Perfil',
  'Decides how its webhooks are signed and retried.':
    'Define como os webhooks são assinados e reenviados.',
  'Default URL': 'URL padrão',

  // parts/application.js
  'Portal link': 'Link do portal',
  'Whoever has this link is signed in. It is shown only once.':
    'Quem tiver este link tem acesso. Ele é exibido uma única vez.',
  Link: 'Link',
  'Open the portal': 'Abrir o portal',
  '1 hour': '1 hora',
  '24 hours': '24 horas',
  '7 days': '7 dias',
  'Share the portal': 'Compartilhar o portal',
  'The link opens the endpoints and deliveries of this application, and nothing else.':
    'O link abre os endpoints e as entregas desta aplicação, e nada mais.',
  'Create link': 'Criar link',
  'Valid for': 'Válido por',
  'Read only': 'Somente leitura',
  'No changes, no resending and no secrets.': 'Sem alterações, sem reenvios e sem segredos.',
  Settings: 'Configurações',

  // parts/attempts.js
  'The response is no longer kept.': 'A resposta não está mais guardada.',
  Response: 'Resposta',
  'The response had no body.': 'A resposta não tinha corpo.',
  Error: 'Erro',
  Manual: 'Manual',
  'Sent to': 'Enviada para',
  Detail: 'Detalhe',

  // parts/auth-form.js
  'In the Authorization header': 'No cabeçalho Authorization',
  'In the body': 'No corpo',
  'Hidden. Type to replace it.': 'Oculto. Digite para substituir.',
  'OAuth2 client credentials': 'Credenciais de cliente OAuth2',
  'Token URL': 'URL do token',
  'Empty it to stop using this.': 'Deixe em branco para parar de usar.',
  'Client id': 'Id do cliente',
  'Client secret': 'Segredo do cliente',
  'Send the credentials': 'Enviar as credenciais',
  Scope: 'Escopo',
  Audience: 'Audiência',
  'Client certificate (mTLS)': 'Certificado de cliente (mTLS)',
  'Certificate, in PEM': 'Certificado, em PEM',
  'It expires on {day}.': 'Expira em {day}.',
  'Private key, in PEM': 'Chave privada, em PEM',
  'Save authentication': 'Salvar autenticação',
  'Private certificate authority': 'Autoridade certificadora privada',
  'Certificates to trust, in PEM': 'Certificados confiáveis, em PEM',
  'Authentication saved': 'Autenticação salva',

  // parts/deliveries.js
  Status: 'Status',
  Event: 'Evento',
  Message: 'Mensagem',
  Endpoint: 'Endpoint',
  'Next attempt': 'Próxima tentativa',
  Created: 'Criação',
  'No deliveries yet': 'Nenhuma entrega ainda',
  'They appear here as events are sent.':
    'Elas aparecem aqui à medida que os eventos são enviados.',
  All: 'Todas',
  'All endpoints': 'Todos os endpoints',

  // parts/endpoint-form.js
  'All events': 'Todos os eventos',
  'Leave it empty for all. “charge.*” is every type that begins with “charge.”.':
    'Deixe em branco para todos. “charge.*” é todo tipo que começa com “charge.”.',
  URL: 'URL',
  'Each event is sent to it as a POST, until it answers with a 2xx.':
    'Cada evento é enviado a ela por POST, até que a resposta seja um 2xx.',
  Description: 'Descrição',
  'Limits and more': 'Limites e outras opções',
  'Requests at once': 'Requisições simultâneas',
  'Deliver in order': 'Entregar em ordem',
  'One at a time. A message that fails holds back those after it.':
    'Uma por vez. Uma mensagem que falha segura as seguintes.',
  Channels: 'Canais',
  'It then gets only the messages that have one of these.':
    'Ele passa a receber só as mensagens que têm um destes.',
  'That of the application': 'O mesmo da aplicação',

  // parts/endpoint.js
  'Send a test event': 'Enviar evento de teste',
  'The example of an event type goes to this endpoint alone, signed like any other.':
    'O exemplo de um tipo de evento vai só para este endpoint, assinado como qualquer outro.',
  Send: 'Enviar',
  'Event type': 'Tipo de evento',
  'A simple ping': 'Um ping simples',
  'Endpoint paused': 'Endpoint pausado',
  Pause: 'Pausar',
  'Recover failures': 'Recuperar falhas',
  'Disabled after failing: {cause}': 'Desativado após falhar: {cause}',
  'This endpoint is disabled': 'Este endpoint está desativado',
  'New events skip it until it is enabled.': 'Novos eventos não vão para ele até que seja ativado.',
  Enable: 'Ativar',
  'Endpoint enabled': 'Endpoint ativado',
  'This endpoint is paused': 'Este endpoint está pausado',
  'Events are kept for it, and sent when it resumes.':
    'Os eventos ficam guardados, e são enviados quando ele for retomado.',
  Resume: 'Retomar',
  'Endpoint resumed': 'Endpoint retomado',
  'It began failing': 'Começou a falhar',
  'Sending resumes': 'O envio recomeça',
  Default: 'Padrão',
  Signing: 'Assinatura',
  'The profile {name} is not in the configuration.': 'O perfil {name} não está na configuração.',

  // parts/event-type-form.js
  'The example must be a JSON object.': 'O exemplo precisa ser um objeto JSON.',
  'Example payload': 'Payload de exemplo',
  'A JSON object. Test events send it.': 'Um objeto JSON. Os eventos de teste o enviam.',
  Deprecated: 'Obsoleto',
  Archived: 'Arquivado',

  // parts/filters.js
  'Last 15 minutes': 'Últimos 15 minutos',
  'Last hour': 'Última hora',
  'Last 24 hours': 'Últimas 24 horas',
  'Last 7 days': 'Últimos 7 dias',
  'Last 30 days': 'Últimos 30 dias',
  From: 'De',
  Until: 'Até',
  Time: 'Período',
  'Any time': 'Qualquer data',
  'Between…': 'Entre…',
  Live: 'Ao vivo',
  'Nothing matches': 'Nenhum resultado',
  'Clear filters': 'Limpar filtros',

  // parts/headers-form.js
  Value: 'Valor',
  'Header name': 'Nome do cabeçalho',
  'Header value': 'Valor do cabeçalho',
  Remove: 'Remover',
  'Headers saved': 'Cabeçalhos salvos',
  'Add a header': 'Adicionar cabeçalho',
  'Save headers': 'Salvar cabeçalhos',

  // parts/recovery.js
  'Each message that has failed here, and has not succeeded since, is sent once more.':
    'Cada mensagem que falhou aqui, e não foi entregue depois, é enviada mais uma vez.',
  Recover: 'Recuperar',
  'Messages since': 'Mensagens desde',
  'Also send what it never got': 'Enviar também o que ele nunca recebeu',
  'Messages from while it was disabled, or from before it was added.':
    'Mensagens de quando estava desativado, ou de antes de ser adicionado.',
  'Messages queued to be sent again: {count}': 'Mensagens na fila para reenvio: {count}',
  'The recovery stopped': 'A recuperação parou',
  'The recovery has finished': 'A recuperação terminou',
  'Recovering…': 'Recuperando…',

  // parts/rejected.js
  'Queued again. If it is rejected, it comes back here.':
    'De volta à fila. Se for rejeitado, ele reaparece aqui.',
  Retry: 'Reprocessar',

  // parts/secrets.js
  'No time: revoke it now': 'Nenhum tempo: revogar agora',
  'Rotate the secret': 'Trocar o segredo',
  'A new secret replaces the present one, which can keep signing for a while.':
    'Um novo segredo substitui o atual, que pode continuar assinando por um tempo.',
  Rotate: 'Trocar',
  'Requests here have only one signature': 'Aqui as requisições têm uma única assinatura',
  'The old secret signs until its time ends, and only then the new one. Have the receiver accept both before that.':
    'O segredo antigo assina até o fim do prazo, e só então o novo. Faça o receptor aceitar os dois antes disso.',
  'Keep the old secret for': 'Manter o segredo antigo por',
  'New secret': 'Novo segredo',
  'Leave it empty to have one made.': 'Deixe em branco para gerar um.',
  'Secret rotated': 'Segredo trocado',
  'Signs now': 'Assina agora',
  'Signs later': 'Assinará depois',
  Expires: 'Expira',
  Reveal: 'Mostrar',
  Hide: 'Ocultar',

  // parts/status.js
  Succeeded: 'Entregue',
  Failed: 'Falhou',
  Retrying: 'Reenviando',
  Pending: 'Pendente',
  Canceled: 'Cancelada',
  Active: 'Ativo',
  Failing: 'Falhando',
  Waiting: 'Aguardando',
  Suspended: 'Suspenso',
  Paused: 'Pausado',
  Disabled: 'Desativado',
  'No URL': 'Sem URL',
  Test: 'Teste',
  'Deleted endpoint': 'Endpoint excluído',

  // parts/timeline.js
  'It keeps trying, with no set end.': 'As tentativas continuam, sem fim definido.',
  'One attempt, with no retry.': 'Uma única tentativa.',
  'Up to {attempts} attempts, the last {time} after the first.':
    'Até {attempts} tentativas, a última {time} após a primeira.',
  'At once': 'Na hora',
  Timeout: 'Tempo limite',
  Body: 'Corpo',
  'The payload, as published': 'O payload, como foi publicado',
  'Never retried': 'Sem nova tentativa',
  'Disables the endpoint': 'Desativa o endpoint',
  'Payloads are kept': 'Retenção dos payloads',
  'For ever': 'Para sempre',

  // parts/verification.js
  'Read these headers.': 'Leia estes cabeçalhos.',
  'Put the signed text together. The body is the raw bytes, before any parsing.':
    'Monte o texto assinado. O corpo são os bytes originais, antes de qualquer parse.',
  'Refuse a timestamp that is more than 5 minutes from your clock.':
    'Recuse um timestamp a mais de 5 minutos do seu relógio.',
  'During a rotation there are several signatures. One match is enough.':
    'Durante uma troca de segredo há várias assinaturas. Basta uma conferir.',
  'The key is the whole secret, as text. Do not decode it.':
    'A chave é o segredo inteiro, como texto. Não o decodifique.',
  'The key is what follows “{prefix}” in the secret, decoded from {key}.':
    'A chave é o que vem depois de “{prefix}” no segredo, decodificado de {key}.',
  'Compute its HMAC-{digest}, write that in {encoding}, and compare in constant time.':
    'Calcule o HMAC-{digest}, escreva-o em {encoding} e compare em tempo constante.',
  'Programming language': 'Linguagem de programação',
  'Verify it with Ed25519. The public key is the base64 after “whpk_”.':
    'Verifique com Ed25519. A chave pública é o base64 depois de “whpk_”.',
  'This is the Standard Webhooks scheme, which has libraries in most languages. By hand:':
    'Este é o esquema Standard Webhooks, que tem bibliotecas na maioria das linguagens. À mão:',
  'Give the request to a library for HTTP Message Signatures (RFC 9421). It must cover:':
    'Passe a requisição a uma biblioteca de HTTP Message Signatures (RFC 9421). A assinatura deve cobrir:',
  'Check content-digest against the raw body. Some libraries leave that to you.':
    'Confira o content-digest com o corpo original. Algumas bibliotecas deixam isso para você.',

  // pages/application-settings.js
  'Every portal link and token of this application stops working at once.':
    'Todos os links do portal e tokens desta aplicação param de funcionar na hora.',
  'Access revoked': 'Acessos revogados',
  'Revoke all access?': 'Revogar todos os acessos?',
  Revoke: 'Revogar',
  'Portal access': 'Acesso ao portal',
  'Revoke all access': 'Revogar todos os acessos',
  'Its endpoints go with it, and what is waiting is never sent. This cannot be undone.':
    'Os endpoints são excluídos junto, e o que está na fila nunca será enviado. Não é possível desfazer.',
  'Application deleted': 'Aplicação excluída',
  'Delete {name}?': 'Excluir {name}?',
  Delete: 'Excluir',
  Deletion: 'Exclusão',
  'Delete application': 'Excluir aplicação',
  Save: 'Salvar',
  Saved: 'Salvo',
  Details: 'Detalhes',
  Metadata: 'Metadados',

  // pages/applications.js
  'New application': 'Nova aplicação',
  'An application is one of your customers, with its own endpoints and history.':
    'Uma aplicação é um dos seus clientes, com endpoints e histórico próprios.',
  Create: 'Criar',
  'No applications yet': 'Nenhuma aplicação ainda',
  'Search by name or id': 'Buscar por nome ou id',

  // pages/endpoint-settings.js
  'Disable this endpoint?': 'Desativar este endpoint?',
  'New events skip it until it is enabled. To have them kept for it, pause it instead.':
    'Novos eventos não vão para ele até que seja ativado. Para que fiquem guardados, prefira pausá-lo.',
  Disable: 'Desativar',
  'Delete this endpoint?': 'Excluir este endpoint?',
  'What is waiting for it is canceled, and its secret is lost. This cannot be undone.':
    'O que está na fila dele é cancelado, e o segredo se perde. Não é possível desfazer.',
  'Endpoint deleted': 'Endpoint excluído',
  'Disable endpoint': 'Desativar endpoint',
  'Delete endpoint': 'Excluir endpoint',
  'Stop sending': 'Parar de enviar',
  'Its history stays either way.': 'O histórico é mantido nos dois casos.',
  'Your access does not allow changes.': 'Seu acesso não permite alterações.',
  Destination: 'Destino',
  'Where events go, and which ones.': 'Para onde os eventos vão, e quais.',
  Headers: 'Cabeçalhos',
  'Sent with every request.': 'Enviados em toda requisição.',
  Authentication: 'Autenticação',
  'For a receiver that asks for more than the signature.':
    'Para um receptor que exige mais do que a assinatura.',
  Id: 'Id',

  // pages/endpoint-signing.js
  'Signing secret': 'Segredo de assinatura',
  'With it, the receiver can tell that a request is genuine.':
    'Com ele, o receptor confirma que a requisição é autêntica.',
  'How to verify': 'Como verificar',
  'An event can arrive twice, so also drop ids that you have seen.':
    'Um evento pode chegar duas vezes, então descarte também os ids já recebidos.',
  Retries: 'Novas tentativas',
  'Any answer but a 2xx is a failure.': 'Qualquer resposta que não seja 2xx é uma falha.',

  // pages/endpoint.js
  'Delivered in the last 7 days': 'Entregues nos últimos 7 dias',

  // pages/endpoints.js
  'Gets the events of the whole account, except those that come with a URL of their own.':
    'Recebe os eventos de toda a conta, menos os que vêm com uma URL própria.',
  'Not set': 'Não definida',
  Change: 'Alterar',
  'Set a URL': 'Definir URL',
  'No endpoints yet': 'Nenhum endpoint ainda',
  'Add a URL to start receiving events.': 'Adicione uma URL para começar a receber eventos.',
  'Add endpoint': 'Adicionar endpoint',
  'Each gets the events that it subscribes to.': 'Cada um recebe os eventos em que está inscrito.',

  // pages/event-type.js
  'Archive {name}?': 'Arquivar {name}?',
  'It leaves the portal. Events of this type are still delivered.':
    'Ele sai do portal. Eventos deste tipo continuam sendo entregues.',
  Archive: 'Arquivar',
  'Customers see it in the portal, and can subscribe to it and test with it.':
    'Os clientes o veem no portal, e podem se inscrever nele e usá-lo em testes.',
  Restore: 'Restaurar',
  Edit: 'Editar',
  'It comes from the configuration, and is changed there.':
    'Ele vem da configuração, e é alterado lá.',
  'No example': 'Sem exemplo',
  'A test event of this type needs one.': 'Um evento de teste deste tipo precisa de um.',
  Schema: 'Esquema',

  // pages/event-types.js
  'New event type': 'Novo tipo de evento',
  'No event types yet': 'Nenhum tipo de evento ainda',
  'Events are delivered whether or not their type is listed here.':
    'Os eventos são entregues mesmo que o tipo não esteja listado aqui.',
  'What an endpoint can subscribe to.': 'Os eventos em que um endpoint pode se inscrever.',

  // pages/message.js
  'Nothing can be resent until the endpoint is enabled.':
    'Nada pode ser reenviado até que o endpoint seja ativado.',
  'No more attempts will be made.': 'Não haverá novas tentativas.',
  'It was canceled before it could be delivered.': 'Foi cancelada antes de ser entregue.',
  'It waits until the endpoint is active again.': 'Aguarda até que o endpoint volte a ficar ativo.',
  'It will be sent when the endpoint resumes': 'Será enviada quando o endpoint for retomado',
  'Sending it again': 'Reenviando',
  'Resend a delivered message?': 'Reenviar uma mensagem já entregue?',
  'The receiver has already accepted it, and will get it again with the same id.':
    'O receptor já a aceitou, e vai recebê-la de novo com o mesmo id.',
  Resend: 'Reenviar',
  'It went nowhere': 'Sem destino',
  'No active endpoint was subscribed to this event when it was published.':
    'Nenhum endpoint ativo estava inscrito neste evento quando ele foi publicado.',
  'Only the latest 250 attempts are shown.': 'Apenas as 250 tentativas mais recentes são exibidas.',
  'Event id': 'Id do evento',
  'Not before': 'Não antes de',
  Subject: 'Assunto',
  'Its own URL': 'URL própria',
  Tags: 'Tags',
  'Payload kept until': 'Payload guardado até',
  'The payload has expired': 'O payload expirou',
  'It is no longer kept, so this message cannot be resent. Its history stays.':
    'Ele não está mais guardado, então a mensagem não pode ser reenviada. O histórico é mantido.',
  Payload: 'Payload',

  // pages/messages.js
  'No messages yet': 'Nenhuma mensagem ainda',
  'Every event appears here, even one that no endpoint subscribes to.':
    'Todo evento aparece aqui, mesmo sem nenhum endpoint inscrito nele.',

  // pages/new-endpoint.js
  'New endpoint': 'Novo endpoint',
  'It gets a signing secret of its own. You can add headers and credentials next.':
    'Ele ganha um segredo de assinatura próprio. Cabeçalhos e credenciais podem ser adicionados depois.',
  'Endpoint added': 'Endpoint adicionado',

  // pages/overview.js
  '10 minutes': '10 minutos',
  Throughput: 'Volume',
  'delivered · {count} published': 'entregues · {count} publicadas',
  Published: 'Publicado',
  Failures: 'Falhas',
  'of attempts · {count} given up': 'das tentativas · desistências: {count}',
  'Failed attempts': 'Com falha',
  'Given up': 'Desistências',
  Latency: 'Latência',
  'median response · p99 {time}': 'resposta mediana · p99 {time}',
  Backlog: 'Na fila',
  'waiting · sending is {time} behind': 'aguardando · envio com {time} de atraso',
  'waiting · sending is on time': 'aguardando · envio em dia',
  'Deliveries waiting': 'Entregas aguardando',
  'The traffic of this node alone, since it started. The backlog is that of all nodes.':
    'Apenas o tráfego deste nó, desde que ele iniciou. A fila é a de todos os nós.',
  'The charts begin when the gateway starts.': 'Os gráficos começam quando o gateway inicia.',
  Reason: 'Motivo',
  Began: 'Início',
  'All is well': 'Tudo certo',
  'No endpoint is failing now.': 'Nenhum endpoint está falhando agora.',
  'Endpoints in trouble': 'Endpoints com problemas',

  // pages/plugins.js
  Queue: 'Fila',
  Signer: 'Assinador',
  'Retry policy': 'Política de tentativas',
  Kind: 'Tipo',
  'The shared objects that this gateway has loaded.': 'As bibliotecas que este gateway carregou.',

  // pages/profiles.js
  'Circuit breaker': 'Circuit breaker',
  On: 'Ligado',
  Off: 'Desligado',
  'Disabled after failing for': 'Desativado após falhar por',
  'How webhooks are signed and retried. They are set in the configuration.':
    'Como os webhooks são assinados e reenviados. São definidos na configuração.',

  // pages/rejected-event.js
  'Discard this event?': 'Descartar este evento?',
  'It will never be delivered. This cannot be undone.':
    'Ele nunca será entregue. Não é possível desfazer.',
  Discard: 'Descartar',
  'Why it was rejected': 'Por que foi rejeitado',

  // pages/rejected-events.js
  Action: 'Ação',
  'Nothing was rejected': 'Nada foi rejeitado',
  'A bad request to the API gets its error at once, and never comes here.':
    'Uma requisição inválida à API recebe o erro na hora, e nunca vem para cá.',
  'Events from the SQL outbox or pgmq that could not be published. Mend the cause, then retry.':
    'Eventos do outbox SQL ou do pgmq que não puderam ser publicados. Corrija a causa e reprocesse.',

  // pages/search.js
  Search: 'Busca',
  'Nothing found for “{text}”': 'Nada encontrado para “{text}”',
  'A message is found by its whole id, or by its event id.':
    'Uma mensagem é encontrada pelo id completo ou pelo id do evento.',
  'A message is found by its whole id. For an event id, search from within its application.':
    'Uma mensagem é encontrada pelo id completo. Para um id de evento, busque de dentro da aplicação.',
};
